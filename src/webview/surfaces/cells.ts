import { type RefObject, useLayoutEffect, useState } from "react";

export interface Font {
  fontFamily: string;
  fontSize: number;
}

/** The font of everything that extensions draw. */
export function screenFont(): Font {
  const style = getComputedStyle(document.body);
  return {
    fontFamily: style.getPropertyValue("--screen-font-family"),
    fontSize: parseFloat(style.getPropertyValue("--screen-font-size")),
  };
}

/** Made on first use: the first canvas of a page is slow to make. */
let ruler: OffscreenCanvasRenderingContext2D | null = null;

/** How many characters of that font fit into a width in pixels. */
export function columnsIn(width: number): number {
  const { fontFamily, fontSize } = screenFont();
  ruler ??= new OffscreenCanvas(1, 1).getContext("2d");
  if (ruler) ruler.font = `${fontSize}px ${fontFamily}`;
  return Math.max(10, Math.floor(width / (ruler?.measureText("0").width ?? fontSize)));
}

/** Follows an element's width. It is `undefined` until the element has one. */
export function useColumns(element: RefObject<HTMLElement | null>): number | undefined {
  const [columns, setColumns] = useState<number>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      if (entry?.contentRect.width) setColumns(columnsIn(entry.contentRect.width));
    });
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return columns;
}
