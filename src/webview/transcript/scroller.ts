import { setExpanded } from "../page/expansion.ts";
import { Store } from "../page/store.ts";
import { itemWindow, moveWindow } from "./window.ts";

/** More is fetched once less than a screen lies beyond the edge; what is this many screens away is let go. */
const KEPT_SCREENS = 3;
/** A window this small is not worth trimming. */
const TRIM_ABOVE_ITEMS = 40;

/** Follows the end of the transcript until the user leaves it, and keeps the window of items around the screen. */
export class Scroller {
  /** Whether the end is out of sight, and the view is staying where it is. */
  readonly isAway = new Store(false);
  #following = true;
  #viewport: HTMLElement | undefined;
  #lastTop = 0;
  #moving = false;
  /** Items that are on their way. Fitting the window to the screen meanwhile would take them out again. */
  #loading = 0;

  /** A React ref. The element's only child holds the items. */
  readonly attach = (viewport: HTMLDivElement): (() => void) => {
    this.#viewport = viewport;
    const resizes = new ResizeObserver(this.#update);
    for (const element of [viewport, ...viewport.children]) resizes.observe(element);
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    viewport.addEventListener("scroll", this.#update, options);
    // Text must not move under the pointer while it is being selected.
    document.addEventListener("selectionchange", () => this.#hasSelection() && this.hold(), options);
    return () => {
      resizes.disconnect();
      listening.abort();
    };
  };

  /** Stays at this place, whatever is added. */
  readonly hold = (): void => this.#follow(false);

  readonly toEnd = async (): Promise<void> => {
    if (itemWindow.get().hasLater) await moveWindow({ to: "end" });
    this.#lastTop = 0;
    this.#follow(true);
    this.#update();
  };

  async toStart(): Promise<void> {
    this.hold();
    await moveWindow({ to: "start" });
    this.#viewport?.scrollTo({ top: 0 });
  }

  /** Brings an item into the window, and gives its element. */
  async load(id: string): Promise<Element | undefined> {
    this.hold();
    const find = (): Element | undefined => this.#elements().find(({ dataset }) => dataset.item === id);
    if (find()) return find();
    this.#loading++;
    await moveWindow({ to: "item", id }).finally(() => this.#loading--);
    find()?.scrollIntoView();
    return find();
  }

  /** Goes to an item and opens it, with what led to it in sight above. */
  async reveal(id: string): Promise<void> {
    const item = await this.load(id);
    setExpanded(id, true);
    const viewport = this.#viewport;
    if (item instanceof HTMLElement) viewport?.scrollTo({ top: item.offsetTop - viewport.clientHeight / 3 });
  }

  #follow(following: boolean): void {
    // The browser's scroll anchoring holds the place when items above it come and go.
    this.#viewport?.style.setProperty("overflow-anchor", following ? "none" : "auto");
    this.#following = following;
  }

  readonly #update = (): void => {
    const viewport = this.#viewport;
    if (!viewport) return;
    const { scrollTop, scrollHeight, clientHeight } = viewport;
    const { hasEarlier, hasLater } = itemWindow.get();
    const atEnd = scrollHeight - clientHeight - scrollTop < 2;
    if (scrollTop < this.#lastTop && !atEnd) this.hold();
    else if (atEnd && !hasLater && !this.#hasSelection()) this.#follow(true);
    this.isAway.set(!this.#following && (!atEnd || hasLater));

    if (this.#following && !atEnd) viewport.scrollTop = scrollHeight;
    // At the very top a browser does not anchor.
    else if (hasEarlier && scrollTop < 1) viewport.scrollTop = 1;
    this.#lastTop = viewport.scrollTop;
    if (!this.#moving && this.#loading === 0 && clientHeight > 0) void this.#fitWindow(viewport);
  };

  async #fitWindow({ scrollTop, scrollHeight, clientHeight }: HTMLElement): Promise<void> {
    const { hasEarlier, hasLater } = itemWindow.get();
    const wantsEarlier = hasEarlier && scrollTop < clientHeight;
    const wantsLater = hasLater && scrollHeight - scrollTop < 2 * clientHeight;
    const extend = wantsEarlier ? "earlier" : wantsLater ? "later" : undefined;

    const all = this.#elements();
    const [top, bottom] = [scrollTop - KEPT_SCREENS * clientHeight, scrollTop + (KEPT_SCREENS + 1) * clientHeight];
    const isNear = ({ offsetTop, offsetHeight }: HTMLElement): boolean =>
      offsetTop + offsetHeight > top && offsetTop < bottom;
    const kept = all.length > TRIM_ABOVE_ITEMS && !this.#hasSelection() ? all.filter(isNear) : all;
    const [first, last] = [kept[0]?.dataset.item, kept.at(-1)?.dataset.item];
    if (!first || !last || (!extend && all.length - kept.length < TRIM_ABOVE_ITEMS / 4)) return;

    this.#moving = true;
    // While it follows, the page may be behind the host, so its last item says nothing about where the window ends.
    await moveWindow({ to: "range", first, last: this.#following ? undefined : last, extend });
    this.#moving = false;
    requestAnimationFrame(this.#update);
  }

  #elements(): HTMLElement[] {
    return [...(this.#viewport?.querySelectorAll<HTMLElement>(":scope > * > [data-item]") ?? [])];
  }

  #hasSelection(): boolean {
    const selection = getSelection();
    return selection?.isCollapsed === false && this.#viewport?.contains(selection.anchorNode) === true;
  }
}
