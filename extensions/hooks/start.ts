/** The hooks of one session. They are read once, and each is checked against the user's consent whenever it is due. */
import type { ExtensionAPI, ExtensionContext, SessionStartEvent } from "@earendil-works/pi-coding-agent";
import { claudeUserSettings } from "../../src/approvals/claude-rules.ts";
import { makeVisible } from "../../src/approvals/visible-text.ts";
import { tell } from "../mcp/tell.ts";
import { ABOVE, Consent, whyHeld } from "../other-agents/consent.ts";
import type { Launch } from "../other-agents/launch.ts";
import { type Finding, isOn, isTrusted, NOT_TRUSTED, report, SWITCHED_OFF } from "../other-agents/sources.ts";
import { launchOf } from "./command.ts";
import { sendNote, type Wiring, WIRINGS } from "./events.ts";
import { runHook, type Verdict } from "./run-hook.ts";
import { commandLine, findingOn, type Hook, readHooks } from "./settings.ts";

interface StartOptions {
  event: SessionStartEvent;
  files: string[];
  /** Files with hooks for a folder above the chat's. */
  above: string[];
  flag: string;
}

export function start(pi: ExtensionAPI, ctx: ExtensionContext, { event, files, above, flag }: StartOptions): void {
  const { hooks, disabled, faults } = readHooks(files);
  const leftOut = [
    ...disabled.map((hook) => findingOn(hook, "disableAllHooks is set")),
    ...faults,
    ...above.map((path) => ({ path, loaded: false, note: ABOVE })),
  ];
  const holdAll = (note: string): void =>
    report(pi, "claude-hooks", [...hooks.map((hook) => findingOn(hook, note)), ...leftOut]);
  if (!isOn(pi, "claude-hooks")) return holdAll(SWITCHED_OFF);
  if (!isTrusted(ctx)) {
    const own = hooks.filter(({ file }) => file === claudeUserSettings());
    warnOfGuards(
      ctx,
      own.map((hook) => findingOn(hook, NOT_TRUSTED)),
    );
    return holdAll(NOT_TRUSTED);
  }
  warnOfGuards(ctx, faults);

  const consent = Consent.of(pi, ctx);
  const all = hooks.map((hook) => ({ hook, launch: launchOf(hook, ctx.cwd) }));
  const launches = all.map(({ launch }) => launch);
  const findings = (): Finding[] => [
    ...all.map(({ hook, launch }) => {
      const answer = consent.answerOn(launch);
      return findingOn(hook, answer ? undefined : whyHeld(answer, "/hooks allow"));
    }),
    ...leftOut,
  ];
  const tellCard = (): void => (consent.isEnded ? undefined : report(pi, "claude-hooks", findings()));

  if (pi.getFlag(flag)) consent.allowForThisRun(launches);
  for (const { hook, launch } of all) {
    WIRINGS[hook.event]({ hook, pi, on: labelled(pi, hook), started: event, run: runner(pi, hook, launch, consent) });
  }
  tellCard();
  if (ctx.hasUI) void consent.ask(launches).then(tellCard);
  else consent.tellSkipped(launches, flag);

  pi.registerCommand("hooks", {
    description: "List Claude Code's hooks. Add allow to be asked about them again",
    async handler(args, commandContext) {
      if (args.trim() === "allow") await consent.askAgain(launches);
      if (consent.isEnded) return;
      tellCard();
      const lines = findings().map(({ path, item = path, note }) => (note ? `${item} (not run: ${note})` : item));
      tell(commandContext, lines.join("\n") || "There are no hooks.");
    },
  });
}

/** The card comes once, but a guard that the user counts on is missed in every chat. A broken file may hold one. */
function warnOfGuards(ctx: ExtensionContext, leftOut: Finding[]): void {
  const guards = leftOut.filter(({ item }) => item === undefined || item.startsWith("PreToolUse"));
  const lines = guards.map(({ path, item = "The hooks", note }) => makeVisible(`${item} in ${path}: ${note}`));
  if (lines.length > 0) tell(ctx, ["Calls are not checked by these hooks:", ...lines].join("\n"), "warning");
}

function runner(pi: ExtensionAPI, hook: Hook, launch: Launch, consent: Consent): Wiring["run"] {
  let wasAllowed = consent.answerOn(launch) === true;
  let isFirstCall = true;
  const name = `The hook ${commandLine(hook)}`;

  return async (fields, ctx, signal = ctx.signal) => {
    if (hook.event !== "SessionEnd") await consent.ask([launch]);
    if (consent.isEnded && hook.event !== "SessionEnd") return {};
    const answer = consent.answerOn(launch);
    if (answer === undefined && wasAllowed) {
      const text = `${name} did not run: its script has changed since it was allowed. /hooks allow asks again.`;
      // Or changing a guard's script would be a way around the guard.
      if (hook.event === "PreToolUse") return { block: text };
      tell(ctx, text, "warning");
    }
    if (answer === undefined && isFirstCall && ctx.hasUI && hook.event === "PreToolUse")
      tell(ctx, `${name} does not check calls until you allow it. /hooks allow asks again.`, "warning");
    isFirstCall = false;
    wasAllowed = answer === true;
    if (!answer) return {};

    const { cwd, sessionManager } = ctx;
    const input = {
      session_id: sessionManager.getSessionId(),
      transcript_path: sessionManager.getSessionFile() ?? "",
      cwd,
      permission_mode: "default",
      hook_event_name: hook.event,
      ...fields,
    };
    const announce = (verdict: Verdict): Verdict => {
      if (verdict.failure) tell(ctx, `${name} ${verdict.failure}`, "warning");
      if (verdict.message) tell(ctx, verdict.message);
      return verdict;
    };
    if (!hook.async) return announce(await runHook(hook, input, cwd, signal));
    void runHook(hook, input, cwd).then((verdict) => {
      if (consent.isEnded) return;
      const { context } = announce(verdict);
      if (context) sendNote(pi, ctx, context);
    });
    return {};
  };
}

/** The inspector shows a handler's `displayName`. */
function labelled(pi: ExtensionAPI, hook: Hook): ExtensionAPI["on"] {
  const on = pi.on.bind(pi) as (type: string, handler: object) => () => void;
  return (type: string, handler: object) => on(type, Object.assign(handler, { displayName: commandLine(hook) }));
}
