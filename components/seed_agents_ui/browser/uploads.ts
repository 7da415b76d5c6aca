/** Files on their way to the site, one at a time: a server allows an account only a few open uploads. */

import { useSyncExternalStore } from "react";
import { whenConnected } from "./connection";
import { listeners } from "./listeners";

export interface Transfer {
  /** From 0 to 1. */
  progress: number;
  error?: string;
}

const PAUSE_BEFORE_RETRY_MS = 500;

/** The site gave no answer of its own. */
class BrokeOff extends Error {}

const transfers = new Map<string, Transfer>();
const cancellers = new Map<string, AbortController>();
const { subscribe, notify } = listeners();
let queue: Promise<unknown> = Promise.resolve();

function report(key: string, transfer?: Transfer) {
  if (transfer) transfers.set(key, transfer);
  else transfers.delete(key);
  notify();
}

export function useTransfer(key: string) {
  const read = () => transfers.get(key);
  return useSyncExternalStore(subscribe, read, read);
}

/** Gives the site's answer, or nothing if the upload failed or was cancelled. `useTransfer` says why. */
export function upload(key: string, url: string, content: Promise<Blob | undefined>) {
  const canceller = new AbortController();
  const { signal } = canceller;
  cancellers.set(key, canceller);
  report(key, { progress: 0 });
  const done = queue.then(async () => {
    try {
      const file = await content;
      signal.throwIfAborted();
      if (!file) throw new Error("The browser no longer has this file. Attach it again.");
      const answer = await postAgainIfCut(url, file, signal, (progress) => report(key, { progress }));
      report(key);
      return answer;
    } catch (error) {
      if (!signal.aborted) report(key, { progress: 0, error: (error as Error).message });
    } finally {
      cancellers.delete(key);
    }
  });
  queue = done;
  return done;
}

export function cancelUpload(key: string) {
  cancellers.get(key)?.abort();
  report(key);
}

/** Another of the site's processes may answer the next time. */
async function postAgainIfCut(...request: Parameters<typeof post>) {
  const [, , signal] = request;
  try {
    return await post(...request);
  } catch (error) {
    if (!(error instanceof BrokeOff) || signal.aborted) throw error;
  }
  await new Promise((wake) => setTimeout(wake, PAUSE_BEFORE_RETRY_MS));
  await whenConnected();
  signal.throwIfAborted();
  return post(...request);
}

/** `fetch` cannot tell how much of a request has left. */
function post(url: string, file: Blob, signal: AbortSignal, onProgress: (progress: number) => void) {
  return new Promise<string>((resolve, reject) => {
    const request = new XMLHttpRequest();
    signal.onabort = () => request.abort();
    request.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 1);
    request.onloadend = () => {
      const { status, responseText } = request;
      if (status >= 200 && status < 300) return resolve(responseText);
      const explained = request.getResponseHeader("content-type")?.startsWith("text/plain");
      reject(
        explained ? new Error(responseText) : new BrokeOff("The upload broke off. Check your connection."),
      );
    };
    request.open("POST", url);
    request.send(file);
  });
}
