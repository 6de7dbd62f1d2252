import { useEffect, useState } from "preact/hooks";

const REFRESH_MS = 1000;

export interface Live<T> {
  /** The latest good answer, which stays while the server is away. */
  data?: T;
  problem?: string;
}

/** Throws an error that can be shown. */
export async function callApi<T>(path: string, method = "GET"): Promise<T> {
  const response = await fetch(`/api/v1${path}`, { method }).catch(() => {
    throw new Error("The server does not answer. This page will carry on if it comes back.");
  });
  if (response.status === 401) location.reload();
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

/** Asks again a second after each answer, while the tab can be seen. */
export function useLive<T>(path: string): Live<T> {
  const [live, setLive] = useState<Live<T>>({});
  useEffect(() => {
    let timer: number | undefined;
    let isWanted = true;
    const refresh = async (): Promise<void> => {
      const change = await callApi<T>(path).then(
        data => ({ data, problem: undefined }),
        error => ({ problem: error.message }),
      );
      if (!isWanted) return;
      setLive(last => ({ ...last, ...change }));
      wait();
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
