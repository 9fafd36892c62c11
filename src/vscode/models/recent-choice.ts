import type * as vscode from "vscode";
import type { Settings } from "../../api/index.ts";
import type { RecentChoice } from "../../session/host.ts";

/**
 * What the user picked last, which new chats start with. It is kept beside the settings, which pi shares, and under the
 * defaults that held at the time: a changed default counts at once, and a project with its own keeps it.
 */
export function recentChoice({ globalState }: vscode.ExtensionContext, settings: Settings): RecentChoice {
  return globalState.get(keyFor(settings), {});
}

export async function rememberChoice(
  context: vscode.ExtensionContext,
  settings: Settings,
  choice: RecentChoice,
): Promise<void> {
  await context.globalState.update(keyFor(settings), { ...recentChoice(context, settings), ...choice });
}

function keyFor({ defaultProvider, defaultModel, defaultThinkingLevel, enabledModels }: Settings): string {
  return `pier.recentChoice:${JSON.stringify([defaultProvider, defaultModel, defaultThinkingLevel, enabledModels])}`;
}
