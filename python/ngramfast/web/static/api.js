// Talking to the server.

// Half of an emoji, left by an edit, would be refused. Its stand-in has the same length.
const wellFormed = (_, value) =>
  typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;

export async function call(method, fields, signal) {
  const response = await fetch(`api/${method}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(fields, wellFormed),
    signal,
  }).catch(() => {
    throw new Error("the server does not answer; is ngramfast serve still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** A series of questions to one method, of which only the latest is ever answered. */
export class Channel {
  #latest = new AbortController();

  /** `show(answer, fields)` gets null after a failure, which `alert` then explains. */
  constructor(method, alert, show) {
    Object.assign(this, { method, alert, show });
  }

  /** Forgets the question that is under way. */
  cancel() {
    this.#latest.abort();
    this.#latest = new AbortController();
    return this.#latest.signal;
  }

  /** Resolves to whether this question was still the latest when its answer came. */
  async ask(fields, size = 0) {
    const signal = this.cancel();
    // Long texts wait for a pause in the typing.
    if (size > 20_000) await new Promise((resume) => setTimeout(resume, 250));
    if (signal.aborted) return false;
    const [answer, problem] = await call(this.method, fields, signal).then(
      (answer) => [answer, ""],
      (error) => [null, error.message],
    );
    if (signal.aborted) return false;
    this.alert.textContent = problem && problem[0].toUpperCase() + problem.slice(1);
    this.show(answer, fields);
    return true;
  }
}
