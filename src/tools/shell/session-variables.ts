import type { ExtensionContext } from "../../api/index.ts";

/** Tells a command which chat runs it. Values inherited from an agent that started this one never get through. */
export function withSessionVariables(env: NodeJS.ProcessEnv, context: ExtensionContext | undefined): NodeJS.ProcessEnv {
  const all = {
    ...env,
    PI_SESSION_ID: context?.sessionManager.getSessionId(),
    PI_SESSION_FILE: context?.sessionManager.getSessionFile(),
    PI_PROVIDER: context?.model?.provider,
    PI_MODEL: context?.model?.id,
    PI_REASONING_LEVEL: context?.thinkingLevel,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}
