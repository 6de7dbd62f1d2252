import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatClock, NO_ANSWER } from "./format.ts";
import { holdPlace } from "./reader.ts";

const REFRESH_MS = 1000;
/** The reader is told after this long. The answer is still awaited, since a large log can be slow to open. */
const SILENCE_MS = 4000;
const GIVE_UP_MS = 60_000;

export interface Live<T> {
  /** The latest good answer, which stays while the server is away, and the path that it is for. */
  data?: T;
  dataPath?: string;
  problem?: string;
}

/** Throws an error that can be shown. */
export async function callApi<T>(path: string, method = "GET"): Promise<T> {
  const unanswered = (): never => {
    throw new Error(NO_ANSWER);
  };
  const response = await fetch(`/api/v1${path}`, { method, signal: AbortSignal.timeout(GIVE_UP_MS) }).catch(unanswered);
  if (response.status === 401) location.reload();
  const body = await response.json().catch(unanswered);
  if (!response.ok) throw new Error(body.error);
  return body;
}

/** Asks again a second after each answer, while the tab can be seen. */
export function useLive<T>(path: string): Live<T> {
  const [live, setLive] = useState<Live<T>>({});
  const returnToPlace = useRef<(() => void) | undefined>(undefined);
  useLayoutEffect(() => returnToPlace.current?.(), [live]);
  useEffect(() => {
    let timer: number | undefined;
    let isWanted = true;
    let answeredMs: number | undefined;
    const show = (change: Live<T>): void => {
      if (!isWanted) return;
      returnToPlace.current = holdPlace();
      setLive(last => ({ ...last, ...change }));
    };
    const complain = (message: string): void =>
      show({ problem: answeredMs ? `${message} This page is as it was at ${formatClock(answeredMs)}.` : message });
    const refresh = async (): Promise<void> => {
      const silence = setTimeout(complain, SILENCE_MS, NO_ANSWER);
      try {
        show({ data: await callApi<T>(path), dataPath: path, problem: undefined });
        answeredMs = Date.now();
      } catch (error) {
        complain((error as Error).message);
      }
      clearTimeout(silence);
      if (isWanted) wait();
    };
    const wait = (): void => {
      timer = window.setTimeout(() => (document.hidden ? wait() : refresh()), REFRESH_MS);
    };
    void refresh();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [path]);
  return live;
}
