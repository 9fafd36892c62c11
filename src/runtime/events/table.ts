import type * as Api from "../../api/index.ts";
import * as shapes from "../shapes.ts";
import type { Rule } from "./rule.ts";
import * as rules from "./rules.ts";

/** Pier does not warm caches, so that one event of the API never fires. */
export type PierEvent = Exclude<Api.ExtensionEvent, { type: "cache_warming_decision" }>;
export type EventType = PierEvent["type"];
export type EventOf<Type extends EventType> = Extract<PierEvent, { type: Type }>;

/** Every event, and what its handlers' results mean. Adding an event is adding a row. */
export const EVENTS = {
  // Starting and ending
  project_trust: rules.firstTrust,
  session_start: rules.observe(),
  resources_discover: rules.collectResources,
  mcp_servers_change: rules.observe(),
  session_shutdown: { ...rules.observe(), timeLimits: { giveUpAfter: 5_000 } },

  // The conversation's life
  session_info_changed: rules.observe(),
  session_before_switch: rules.cancellable<Api.SessionBeforeSwitchEvent, Api.SessionBeforeSwitchResult>(),
  session_before_fork: rules.cancellable<Api.SessionBeforeForkEvent, Api.SessionBeforeForkResult>(),
  session_before_compact: rules.cancellable<Api.SessionBeforeCompactEvent, Api.SessionBeforeCompactResult>(
    shapes.compaction,
  ),
  session_compact: rules.observe(),
  session_compact_failed: rules.observe(),
  session_before_tree: rules.cancellable<Api.SessionBeforeTreeEvent, Api.SessionBeforeTreeResult>(shapes.navigation),
  session_tree: rules.observe(),

  // The user
  input: rules.input,
  user_bash: rules.firstShell,
  model_select: rules.observe(),
  thinking_level_select: rules.observe(),
  ui_prompt_start: rules.observe(),
  ui_prompt_end: rules.observe(),

  // A run
  before_agent_start: rules.collectRunStart,
  agent_start: rules.observe(),
  turn_start: rules.observe(),
  turn_end: rules.boundary<Api.TurnEndEvent>(),
  agent_end: rules.observe(),
  agent_before_settle: rules.boundary<Api.AgentBeforeSettleEvent>(),
  agent_settled: rules.observe(),

  // A request to the model
  context: rules.chainMessages<Api.ContextEvent>(),
  context_with_system: rules.chainMessages<Api.ContextWithSystemEvent>(),
  before_provider_headers: rules.editHeaders,
  before_provider_request: rules.chainPayload,
  after_provider_response: rules.observe(),
  provider_stream_event: rules.observe(),

  // A message
  message_start: rules.observe(),
  message_update: rules.observe(),
  message_end: rules.chainMessage,

  // A tool call
  tool_execution_start: rules.observe(),
  tool_call: rules.gate,
  tool_execution_update: rules.observe(),
  tool_result: rules.patchToolResult,
  tool_execution_end: rules.observe(),
} satisfies { [Type in EventType]: Rule<EventOf<Type>, unknown, unknown> };

/** What dispatching an event of this type comes to. */
export type OutcomeOf<Type extends EventType> = ReturnType<ReturnType<(typeof EVENTS)[Type]["fold"]>["outcome"]>;
