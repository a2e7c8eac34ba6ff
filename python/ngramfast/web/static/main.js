// Starts both views, and shows the one that the address names.

import { call } from "./api.js";
import { showModel } from "./candidates.js";
import { byId } from "./dom.js";
import { startGuesser } from "./guesser.js";
import { startLanguage } from "./language.js";
import { startTyping } from "./typing.js";

let guesserStarted = false;

function showView() {
  const view = location.hash === "#guess" ? "guess" : "predict";
  for (const link of document.querySelectorAll("nav a")) {
    const current = link.hash === `#${view}`;
    byId(`${link.hash.slice(1)}-view`).hidden = !current;
    link.ariaCurrent = current ? "page" : null;
  }
  if (view === "guess" && !guesserStarted) {
    guesserStarted = true;
    startGuesser();
  }
}

addEventListener("hashchange", showView);
showView();
try {
  const info = await call("info", {});
  showModel(info);
  startTyping(byId("text"), info.model);
  startLanguage(byId("text"));
} catch (error) {
  byId("predict-error").textContent = `The app could not start: ${error.message}`;
}
