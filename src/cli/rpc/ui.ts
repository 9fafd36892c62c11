import type { ExtensionUIContext, ExtensionWidgetOptions } from "../../api/index.ts";
import type { ParentChat } from "../../compat/subagents/parent-chat.ts";
import type { ExtensionUIHost, UICaller } from "../../runtime/ui-host.ts";
import { silentUI } from "../../session/headless-ui.ts";
import type { Dialog, Dialogs, Reply, UIRequest } from "./dialogs.ts";

/** `ctx.ui` as requests to the client. What needs a screen does nothing. */
export function clientUI(dialogs: Dialogs, parent: ParentChat | undefined): ExtensionUIHost {
  const disposed = new AbortController();
  const tell = (request: UIRequest): void => void (disposed.signal.aborted || dialogs.tell(request));
  const setEditorText = (text: string): void => tell({ method: "set_editor_text", text });

  function createUI({ extension, gate }: UICaller): ExtensionUIContext {
    async function ask(dialog: Dialog, signal?: AbortSignal): Promise<Reply> {
      const signals = [signal, gate?.signal, disposed.signal];
      // A sub-agent's client is not the user. It may not approve a call, nor consent to a project's hooks and servers.
      if (parent && gate && (dialog.method === "confirm" || dialog.method === "select"))
        return await dialogs.askChat(parent, dialog, signals);
      return parent && extension.isBundled ? undefined : await dialogs.ask(dialog, signals);
    }
    async function askText(dialog: Dialog, signal?: AbortSignal): Promise<string | undefined> {
      const reply = await ask(dialog, signal);
      return typeof reply === "string" ? reply : undefined;
    }
    return Object.assign(silentUI(), {
      confirm: async (title, message, terms) =>
        (await ask({ method: "confirm", title, message, timeout: terms?.timeout }, terms?.signal)) === true,
      select: (title, options, terms) =>
        askText({ method: "select", title, options: [...options], timeout: terms?.timeout }, terms?.signal),
      input: (title, placeholder, terms) =>
        askText({ method: "input", title, placeholder, timeout: terms?.timeout }, terms?.signal),
      editor: (title, prefill) => askText({ method: "editor", title, prefill }),
      notify: (message, notifyType) => tell({ method: "notify", message, notifyType }),
      setStatus: (statusKey, statusText) => tell({ method: "setStatus", statusKey, statusText }),
      setWidget(
        widgetKey: string,
        widgetLines?: string[] | ((...parts: never[]) => unknown),
        options?: ExtensionWidgetOptions,
      ) {
        if (typeof widgetLines !== "function")
          tell({ method: "setWidget", widgetKey, widgetLines, widgetPlacement: options?.placement });
      },
      setTitle: (title) => tell({ method: "setTitle", title }),
      setEditorText,
      pasteToEditor: setEditorText,
    } satisfies Partial<ExtensionUIContext>);
  }

  return { mode: "rpc", hasUI: true, createUI, dispose: () => disposed.abort() };
}
