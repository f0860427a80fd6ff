import { find } from "./dom.js";

/** @typedef {Record<string, string | number>} Query */

/**
 * @param {string} path
 * @param {Query} query
 */
export const address = (path, query) => `${path}?${new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]))}`;

/**
 * Asks the server. It throws what the server says is wrong.
 * @param {string} path
 * @param {Query} query
 * @param {RequestInit} options
 */
export async function ask(path, query = {}, options = {}) {
  const response = await fetch(address(path, query), options).catch((error) => {
    if (options.signal?.aborted) throw error;
    return null;
  });
  if (!response || response.status === 403) {
    const gone = find("#gone", HTMLDialogElement);
    if (!gone.open) gone.showModal();
    throw new Error("The viewer has stopped.");
  }
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

/**
 * @param {string} path
 * @param {Query} query
 * @param {RequestInit} options
 */
export const askFor = async (path, query = {}, options = {}) => (await ask(path, query, options)).json();

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Returns a function that starts the work, and cancels what it started before.
 * @param {(signal: AbortSignal) => Promise<unknown>} work
 * @param {(why: string) => void} failed
 */
export function latest(work, failed) {
  let current = new AbortController();
  return () => {
    current.abort();
    const { signal } = (current = new AbortController());
    return work(signal).catch((error) => signal.aborted || failed(reason(error)));
  };
}
