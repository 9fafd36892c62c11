import { type Disposable, Emitter } from "../../../base/emitter.ts";
import type { Extension } from "../../../runtime/extension.ts";
import type { FrameTui } from "../../../terminal/frame-tui.ts";
import { MAX_LINES } from "../../../terminal/line-limit.ts";
import type { Stage } from "../stage.ts";
import { LiveSurface } from "./live-surface.ts";
import { ScreenPlace } from "./screen-place.ts";

/** The overlays of one extension. They stack on one screen, whose tab is open while any of them shows. */
export class Overlays implements Disposable {
  readonly #endings = new Emitter();
  /** The user closed them, one of them threw, or the session is over. */
  readonly onDidEnd = this.#endings.event;

  readonly surface: LiveSurface;
  readonly #stage: Stage;
  #place: ScreenPlace | undefined;
  #ended = false;

  constructor(stage: Stage, extension: Extension) {
    this.#stage = stage;
    this.surface = new LiveSurface(
      stage,
      { extension, activity: "its overlay" },
      { maxLines: MAX_LINES.screen, onOverlaysChange: () => this.#follow(), onFailure: () => this.dispose() },
    );
  }

  get tui(): FrameTui {
    return this.surface.tui;
  }

  get hasEnded(): boolean {
    return this.#ended;
  }

  dispose(): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#endings.fire();
    this.#place?.dispose();
    this.surface.dispose();
  }

  #follow(): void {
    if (this.#ended) return;
    const overlays = [...this.tui.overlays];
    if (overlays.length === 0) {
      this.#place?.dispose();
      this.#place = undefined;
      return;
    }
    const end = (): void => this.dispose();
    this.#place ??= new ScreenPlace(this.#stage, this.surface, { overlay: true, takesFocus: true, end });
    const showing = overlays.filter(([handle]) => !handle.isHidden());
    if (showing.length === 0) return this.#place.closeTab();
    // What the agent brings up must not take the keys of someone who is typing in a file.
    const { chat, session } = this.#stage;
    const expected = chat.hasFocus || !session.activity.isBusy;
    this.#place.openTab(expected && showing.some(([, { nonCapturing }]) => !nonCapturing));
  }
}
