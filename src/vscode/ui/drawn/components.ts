import type { TUI } from "@earendil-works/pi-tui";
import type { ReadonlyFooterDataProvider, Theme } from "../../../api/index.ts";
import type { Disposable } from "../../../base/emitter.ts";
import type { AreaPlace } from "../../../protocol/surfaces.ts";
import type { Caller } from "../../../runtime/call-site.ts";
import type { Extension } from "../../../runtime/extension.ts";
import type { UICaller } from "../../../runtime/ui-host.ts";
import { activeTheme } from "../../../terminal/active-theme.ts";
import { MAX_LINES } from "../../../terminal/line-limit.ts";
import type { Stage } from "../stage.ts";
import { type ScreenFactory, type ScreenOptions, showScreen } from "./custom-screen.ts";
import { footerData } from "./footer-data.ts";
import { LiveSurface, type OwnedComponent } from "./live-surface.ts";
import { Overlays } from "./overlays.ts";
import { type EditorFactory, ReplacedEditor } from "./replaced-editor.ts";

export type AreaFactory = (tui: TUI, theme: Theme, footer: ReadonlyFooterDataProvider) => OwnedComponent;

/** The part of `ctx.ui` that takes components. This folder brings in pi-tui, so it is loaded on first use. */
export class Components implements Disposable {
  /** The latest, which may be gone by now. */
  editor: ReplacedEditor | undefined;
  readonly #stage: Stage;
  readonly #overlays = new Map<Extension, Overlays>();
  readonly #lifetime = new AbortController();
  #footerData: ReturnType<typeof footerData> | undefined;

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  showArea(caller: Caller, id: string, place: AreaPlace, factory: AreaFactory): Disposable {
    const { ui, chat } = this.#stage;
    const surface: LiveSurface = new LiveSurface(this.#stage, caller, {
      id,
      maxLines: MAX_LINES.area,
      overlayHost: () => this.#overlaysOf(caller.extension).tui,
      onFailure: () => surface.dispose(),
    });
    surface.guard.attempt(() => surface.mount(factory(surface.tui, activeTheme, this.#footer())));
    surface.own(ui.board.show({ id, place, source: surface.source }, surface.controlFor(chat.link)));
    return surface;
  }

  showEditor(extension: Extension, factory: EditorFactory): Disposable {
    return (this.editor = new ReplacedEditor(this.#stage, extension, factory, () => this.#overlaysOf(extension).tui));
  }

  showScreen(caller: UICaller, factory: ScreenFactory, options: ScreenOptions): Promise<unknown> {
    // A screen that a run is waiting for must not outlast Stop.
    const signals = [this.#lifetime.signal, this.#stage.session.activity.runSignal].filter(
      (each) => each !== undefined,
    );
    const overlays = (): Overlays => this.#overlaysOf(caller.extension);
    return showScreen({ stage: this.#stage, caller, factory, options, overlays, signal: AbortSignal.any(signals) });
  }

  dispose(): void {
    this.#lifetime.abort();
    for (const overlays of this.#overlays.values()) overlays.dispose();
    this.#footerData?.dispose();
  }

  #overlaysOf(extension: Extension): Overlays {
    const known = this.#overlays.get(extension);
    if (known && (!known.hasEnded || this.#lifetime.signal.aborted)) return known;
    const overlays = new Overlays(this.#stage, extension);
    this.#overlays.set(extension, overlays);
    if (this.#lifetime.signal.aborted) overlays.dispose();
    return overlays;
  }

  #footer(): ReadonlyFooterDataProvider {
    const { session, ui } = this.#stage;
    return (this.#footerData ??= footerData({
      cwd: session.cwd,
      statuses: () => ui.statuses.texts,
      providerCount: () => new Set(session.models.getAvailableSnapshot().map(({ provider }) => provider)).size,
    }));
  }
}
