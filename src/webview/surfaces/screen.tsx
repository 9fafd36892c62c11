import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { type Surface, SURFACE_ACTION, type SurfaceAction } from "../../protocol/surfaces.ts";
import { recoverFocus } from "../page/focus.ts";
import { IconButton } from "../controls/buttons.tsx";
import { request } from "../page/host.ts";
import "./surfaces.css";
import { XtermView } from "./xterm-view.ts";

export function ActionButton(props: { id: string; action: SurfaceAction; icon: string; label: string }): ReactNode {
  const { id, action, ...look } = props;
  return <IconButton {...look} onClick={() => void request(SURFACE_ACTION, { id, action })} />;
}

/** Says whose screen this is, and has the buttons to leave it. `children` are further buttons. */
export function ScreenBar({
  surface,
  note,
  children,
}: {
  surface: Surface;
  note?: string;
  children?: ReactNode;
}): ReactNode {
  const close = surface.place === "editor" ? "Use Pier's composer" : "Close";
  return (
    <div className="screen-bar">
      <span className="screen-source">
        {surface.source}
        {note}
      </span>
      {children}
      <ActionButton id={surface.id} action="close" icon="close" label={`${close} (Shift+Escape)`} />
    </div>
  );
}

interface ScreenProps {
  surface: Surface;
  /** Asked once the screen is ready for keys. */
  shouldFocus: () => boolean;
  /** It is where the keyboard goes when the chat is given focus. */
  isHome: boolean;
  children?: ReactNode;
}

/** A component with the keyboard. xterm is loaded when the first of these appears. */
export function Screen({ surface, shouldFocus, isHome, children }: ScreenProps): ReactNode {
  const viewport = useRef<HTMLDivElement>(null);
  const view = useRef<XtermView>(undefined);
  const onReady = useEffectEvent(() => shouldFocus() && view.current?.focus());
  useEffect(() => {
    const element = viewport.current;
    let wanted = true;
    void import("./xterm.ts").then((xterm) => {
      if (!wanted || !element) return;
      view.current = new XtermView(xterm, surface.id, element);
      onReady();
    });
    return () => {
      wanted = false;
      view.current?.dispose();
      view.current = undefined;
      recoverFocus();
    };
  }, [surface.id]);

  return (
    <section
      className="screen"
      data-place={surface.place}
      data-home={isHome}
      aria-label={`Screen of ${surface.source}`}
    >
      <ScreenBar surface={surface}>
        <span className="screen-hint truncate">
          {surface.place === "screen" && <span className="without-keys">Click to use. </span>}
          Shift+Escape {surface.place === "editor" ? "leaves" : "closes"}
        </span>
        {children}
      </ScreenBar>
      <div className="screen-viewport" ref={viewport} onClick={() => view.current?.focus()} />
    </section>
  );
}
