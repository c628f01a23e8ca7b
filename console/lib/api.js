// The one way to the JSON interface, which docs/console-api.md describes.

const PATIENCE_MS = 15000;

/** `message` is for the person at the page. */
export class ApiError extends Error {
  /**
   * @param {number} status  0 if the kiosk did not answer
   * @param {any} answer
   */
  constructor(status, answer) {
    const text = answer.error || `The kiosk could not do that (${status}).`;
    // The daemon's own messages begin in lower case, as a command's do.
    super(text.replace(/^[a-z](?=[a-z]* )/, (/** @type {string} */ first) => first.toUpperCase()));
    this.status = status;
    this.answer = answer;
  }
}

/** Tells the frame of "online", "offline" and "signed-out". */
export const connection = new EventTarget();

/**
 * @typedef {object} Options
 * @property {AbortSignal} [signal]
 * @property {number} [patience]  milliseconds to wait for an answer; 0 is for ever
 */

/**
 * Throws an ApiError unless it succeeds.
 * @param {string} method
 * @param {string} path
 * @param {object} [body]  a Blob goes as it is, however long it takes, and all else as JSON
 * @param {Options} [options]
 */
export async function request(method, path, body, options = {}) {
  const isFile = body instanceof Blob;
  const { signal, patience = isFile ? 0 : PATIENCE_MS } = options;
  const attempt = new AbortController();
  const abort = () => attempt.abort();
  const timer = patience ? setTimeout(abort, patience) : undefined;
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  let response;
  try {
    response = await fetch(path, {
      method,
      headers: body && !isFile ? { "Content-Type": "application/json" } : {},
      body: isFile ? body : JSON.stringify(body),
      signal: attempt.signal,
    });
  } catch (error) {
    if (signal?.aborted) throw error;
    connection.dispatchEvent(new Event("offline"));
    throw new ApiError(0, { error: "The kiosk did not answer." });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
  connection.dispatchEvent(new Event("online"));
  if (response.ok) return response;
  if (response.status === 401) connection.dispatchEvent(new Event("signed-out"));
  throw new ApiError(response.status, await response.json().catch(() => ({})));
}

/**
 * The same, for an answer in JSON.
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function api(method, path, body, options) {
  return (await request(method, path, body, options)).json();
}

/**
 * Runs `step` now, and again `ms` after each time that it ends, until `signal` aborts. It rests
 * while the tab is hidden, so that a phone in a pocket costs the kiosk nothing.
 * @param {AbortSignal} signal
 * @param {number} ms
 * @param {() => Promise<unknown>} step
 * @param {(error: ApiError) => void} [onFailure]
 */
export async function poll(signal, ms, step, onFailure) {
  while (!signal.aborted) {
    try {
      await step();
    } catch (error) {
      if (error instanceof ApiError) onFailure?.(error);
      else if (!signal.aborted) console.error(error);
    }
    do await new Promise((resolve) => setTimeout(resolve, ms));
    while (document.hidden && !signal.aborted);
  }
}
