import type { ExtensionScope } from "../scope.ts";

/** The exports of pi's package that Pier does not have. docs/compatibility.md says why. */
export const LACKING_EXPORTS = names(`
  AgentSessionRuntime ArminComponent CredentialSynchronizationError DefaultPackageManager ExtensionRunner
  FooterComponent InteractiveMode OAuthSelectorComponent SHELL_COMMAND_ENV_VAR SessionSelectorComponent
  SettingsSelectorComponent ShowImagesSelectorComponent ThemeSelectorComponent VIRTUAL_MODEL_STATE_ENTRY
  collectEntriesForBranchSummary createAgentSessionRuntime createCodemodeExtension createEventBus
  createLocalPowerShellOperations createPowerShellTool createPowerShellToolDefinition
  discoverAndLoadExtensions findCutPoint findTurnStartIndex
  generateBranchSummary generateSummary generateSummaryWithUsage getLastAssistantUsage getPowerShellConfig
  loadSkills main migrateSessionEntries parseArgs parseSessionEntries parseSkillBlock prepareBranchEntries
  resolveModelScopeWithDiagnostics runPrintMode runRpcMode wrapRegisteredTool wrapRegisteredTools
`);

/** The members that Pier's classes do not have. */
export const LACKING_MEMBERS = {
  AgentSession: names(`
    abortRetry autoRetryEnabled cacheWarmingStatus createReplacedSessionContext cycleModel cycleThinkingLevel
    executeBash exportToHtml exportToJsonl getUserMessagesForForking hasPendingBashMessages isBashRunning isRetrying
    recordBashResult refreshContext reload retryAttempt routedModel setAutoRetryEnabled setCacheWarmingMode
    setScopedModels summarizeForBugReport
  `),
  DefaultResourceLoader: names(`
    extendResources getAppendSystemPromptSources getSystemPromptSource getThemes loadProjectTrustExtensions
  `),
  ExtensionRunner: names(`
    bindCommandContext bindCore createCommandContext createContext createToolContext emitBeforeAgentStart
    emitBeforeProviderHeaders emitBeforeProviderRequest emitBoundary emitCacheWarmingDecision emitContext emitError
    emitInput emitMessageEnd emitResourcesDiscover emitToolCall emitToolResult emitUserBash getActiveTools
    getAllRegisteredTools getCommand getCommandDiagnostics getEntryRenderer getExtensionPaths getFlagValues getFlags
    getMarkdownTransformers getMessageRenderer getModelRegistry getRegisteredCommands getShortcutDiagnostics
    getShortcuts getToolDefinition getUIContext hasUI invalidate onError reportUnhandledMcpServers
    resolveToolRenderers setFlagValue setUIContext shutdown
  `),
  ModelRuntime: names(`
    getCompatibilityRequestConfig getPhysicalModel registerVirtualModel resolveModel settleCredentialWrites
    unregisterVirtualModel
  `),
  ProjectTrustStore: names(`
    getEntry setMany
  `),
  SettingsManager: names(`
    fromStorage getBranchSummarySettings getCacheWarmingMode getClearOnShrink getCollapseChangelog
    getDoubleEscapeAction getEnableAnalytics getExtensionChangelogVersion getExternalEditorCommand
    getFullscreenCopyOnSelect getFullscreenExitOutput getFullscreenScrollbar getFullscreenWheelScrollLines
    getLastChangelogVersion getMermaidRenderingMode getNotices getOrCreateDeviceId getProviderRetrySettings
    getRadiusIntroShown getSessionShareDestination getShowHardwareCursor getShowTerminalProgress
    getTerminalCapabilityOverrides getTrackingId getTreeFilterMode getTuiMode getWarnings
    getWebSocketConnectTimeoutMs removeModelThinkingLevel setCacheWarmingMode setClearOnShrink setCollapseChangelog
    setDoubleEscapeAction setEnableAnalytics setExtensionChangelogVersion setFullscreenCopyOnSelect
    setFullscreenExitOutput setFullscreenScrollbar setFullscreenWheelScrollLines setLastChangelogVersion
    setMermaidRenderingMode setNotice setRadiusIntroShown setSessionShareDestination setShowHardwareCursor
    setShowTerminalProgress setTreeFilterMode setTuiMode setWarnings
  `),
};

function names(list: string): readonly string[] {
  return list.trim().split(/\s+/);
}

export function lackingError({ extension }: ExtensionScope, name: string): Error {
  return new Error(`The extension ${extension.name} uses pi's ${name}, which Pier does not have.`);
}

export function lackingExports(scope: ExtensionScope): object {
  return Object.fromEntries(LACKING_EXPORTS.map((name) => [name, standIn(scope, name)]));
}

export function addLackingMembers(scope: ExtensionScope, target: object, owner: keyof typeof LACKING_MEMBERS): void {
  for (const name of LACKING_MEMBERS[owner]) {
    Object.defineProperty(target, name, {
      value: standIn(scope, `${owner}.${name}`),
      configurable: true,
      writable: true,
    });
  }
}

/** It can be imported and passed around, since an extension may never need it. Any use of it throws. */
function standIn(scope: ExtensionScope, name: string): unknown {
  const refuse = (): never => {
    throw lackingError(scope, name);
  };
  return new Proxy(function () {}, { apply: refuse, construct: refuse, get: refuse });
}
