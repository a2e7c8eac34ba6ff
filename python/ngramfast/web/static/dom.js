// Building the page. Strings only ever become text nodes; nothing here parses HTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Text whose direction does not disturb its neighbours. */
export const isolated = (text) => element("bdi", {}, text);

export const number = (value, decimals = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });

export function percent(share) {
  if (share > 0 && share < 0.0001) return "<0.01%";
  if (share > 0.999 && share < 1) return ">99.9%";
  return `${number(share * 100, share < 0.01 ? 2 : 1)}%`;
}

/** A row of a bar chart: its name, a bar that fills `share` of the room, and its figures. */
export function barRow(name, share, figures, className) {
  const bar = element("div", { className: "bar" });
  bar.style.width = `${share * 100}%`;
  return element(
    "tr",
    { className },
    element("th", { scope: "row", title: name }, isolated(name)),
    element("td", {}, bar),
    ...figures.map((figure) => element("td", {}, figure)),
  );
}
