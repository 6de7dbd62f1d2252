// Pages change every second, and must not move under whoever reads them. This file knows where the reader is: what
// they have selected or focused, how far they have scrolled, and the choices that the address keeps for Back and reload.
import { useState } from "preact/hooks";

const LANDMARKS = "main :is(.heading, .notice, .figures, section > header, tr, .plan-step)";

function selectedRange(): Range | undefined {
  const selection = getSelection();
  return selection && !selection.isCollapsed ? selection.getRangeAt(0) : undefined;
}

export const hasSelectionIn = (element: Element): boolean => selectedRange()?.intersectsNode(element) ?? false;

export const isInUse = (element: Element): boolean =>
  hasSelectionIn(element) || element.contains(document.activeElement);

/** Gives a function that, once the page has changed, scrolls what is being read back to where it is now. */
export function holdPlace(): () => void {
  const inView = [...document.querySelectorAll(LANDMARKS)].filter(element => {
    const { top, height } = element.getBoundingClientRect();
    return height > 0 && top >= 0 && top < innerHeight;
  });
  const anchors = [...inView.filter(isInUse), ...(scrollY > 0 ? inView : [])];
  const pageTop = (element: Element): number => element.getBoundingClientRect().top + scrollY;
  const tops = anchors.map(pageTop);
  return () => {
    const index = anchors.findIndex(({ isConnected }) => isConnected);
    const moved = index < 0 ? 0 : pageTop(anchors[index]) - tops[index];
    if (moved !== 0) scrollBy(0, moved);
  };
}

/** The browser gives up on restoring the scroll before the data has come, so this does it as the page grows. */
export function restoreScroll(): void {
  const key = `scroll ${location.pathname}`;
  addEventListener("pagehide", () => sessionStorage.setItem(key, String(scrollY)));
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const wanted = Number(sessionStorage.getItem(key));
  if (!wanted || visit?.type === "navigate") return;
  const growth = new ResizeObserver(() => {
    scrollTo(0, wanted);
    if (scrollY >= wanted - 1) growth.disconnect();
  });
  growth.observe(document.body);
  for (const input of ["wheel", "keydown", "pointerdown"]) addEventListener(input, () => growth.disconnect());
}

/** State that is kept in the address. */
export function useParameter(name: string, usual = ""): [string, (value: string) => void] {
  const [value, setValue] = useState(() => new URLSearchParams(location.search).get(name) ?? usual);
  const change = (next: string): void => {
    const url = new URL(location.href);
    if (next === usual) url.searchParams.delete(name);
    else url.searchParams.set(name, next);
    history.replaceState(null, "", url);
    setValue(next);
  };
  return [value, change];
}
