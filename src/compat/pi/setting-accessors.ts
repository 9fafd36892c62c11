interface Accessor {
  /** The setting's path, with dots. */
  key: string;
  otherwise?: unknown;
  /** It also has a `setProject…`. */
  inProject?: boolean;
}

/** The settings that `SettingsManager` has a `get…` and a `set…` for, by the rest of those methods' names. */
export const SETTING_ACCESSORS: Record<string, Accessor> = {
  AllModelThinkingLevels: { key: "modelThinkingLevels", otherwise: {} },
  AutocompleteMaxVisible: { key: "autocompleteMaxVisible", otherwise: 5 },
  BlockImages: { key: "images.blockImages", otherwise: false },
  BranchSummarySkipPrompt: { key: "branchSummary.skipPrompt", otherwise: false },
  CodeBlockIndent: { key: "markdown.codeBlockIndent", otherwise: "  " },
  CompactionEnabled: { key: "compaction.enabled", otherwise: true },
  DefaultModel: { key: "defaultModel" },
  DefaultProjectTrust: { key: "defaultProjectTrust", otherwise: "ask" },
  DefaultProvider: { key: "defaultProvider" },
  DefaultThinkingLevel: { key: "defaultThinkingLevel" },
  DefaultTools: { key: "defaultTools" },
  EditorPaddingX: { key: "editorPaddingX", otherwise: 0 },
  EnabledModels: { key: "enabledModels" },
  EnableSkillCommands: { key: "enableSkillCommands", otherwise: true },
  ExtensionPaths: { key: "extensions", otherwise: [], inProject: true },
  FollowUpMode: { key: "followUpMode", otherwise: "one-at-a-time" },
  HideThinkingBlock: { key: "hideThinkingBlock", otherwise: false },
  HttpIdleTimeoutMs: { key: "httpIdleTimeoutMs", otherwise: 300_000 },
  ImageAutoResize: { key: "images.autoResize", otherwise: true },
  ImageWidthCells: { key: "terminal.imageWidthCells", otherwise: 60 },
  NpmCommand: { key: "npmCommand" },
  OutputPad: { key: "outputPad", otherwise: 1 },
  Packages: { key: "packages", otherwise: [], inProject: true },
  PromptTemplatePaths: { key: "prompts", otherwise: [], inProject: true },
  QuietStartup: { key: "quietStartup", otherwise: false },
  RetryEnabled: { key: "retry.enabled", otherwise: true },
  SessionDir: { key: "sessionDir" },
  ShellCommandPrefix: { key: "shellCommandPrefix" },
  ShellPath: { key: "shellPath" },
  ShowImages: { key: "terminal.showImages", otherwise: true },
  SkillPaths: { key: "skills", otherwise: [], inProject: true },
  SteeringMode: { key: "steeringMode", otherwise: "one-at-a-time" },
  Theme: { key: "theme" },
  ThemePaths: { key: "themes", otherwise: [], inProject: true },
  ThemeSetting: { key: "theme" },
  ThinkingBudgets: { key: "thinkingBudgets" },
  Transport: { key: "transport", otherwise: "auto" },
};
