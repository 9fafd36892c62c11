import type { KnownProvider, Provider } from "@earendil-works/pi-ai";

/** The providers that ship with pi-ai. */
export interface Catalog {
  readonly providers: ReadonlyMap<string, Provider>;
  /** A Radius gateway of the user's own. */
  gateway(options: { id: string; name?: string; gateway?: string }): Provider;
}

/**
 * The model that each built-in provider starts with. When several providers have a key, the first here is used. The
 * type holds the list to pi-ai's, so it also tells which providers are built in without loading them.
 */
const DEFAULT_MODELS: Record<KnownProvider, string | undefined> = {
  anthropic: "claude-opus-5-5",
  openai: "gpt-6.2-sol",
  "openai-codex": "gpt-6.2-sol",
  google: "gemini-4-argon",
  "github-copilot": "gpt-6.1-sol",
  openrouter: "moonshotai/kimi-k2.7-code",
  "ant-ling": "Ling-3.1-flash",
  azure: "gpt-6.2-sol",
  baseten: "zai-org/GLM-5.3",
  cerebras: "gpt-oss-120b",
  "cloudflare-ai-gateway": "workers-ai/@cf/zai-org/glm-5.3",
  "cloudflare-workers-ai": "@cf/zai-org/glm-5.3",
  deepseek: "deepseek-v4-pro",
  fireworks: "accounts/fireworks/models/kimi-k3",
  "google-ai-ultra": undefined,
  groq: "openai/gpt-oss-120b",
  "kimi-coding": "kimi-for-coding",
  meta: "muse-spark-1.3",
  minimax: "MiniMax-M3",
  "minimax-cn": "MiniMax-M3",
  mistral: "mistral-medium-latest",
  moonshotai: "kimi-k2.7-code",
  "moonshotai-cn": "kimi-k2.7-code",
  nvidia: "nvidia/nemotron-3.5-super-vl-120b-a12b",
  opencode: "kimi-k3.1-pro",
  "opencode-go": "kimi-k3.1-pro",
  "qwen-token-plan": "qwen3.8-max",
  "qwen-token-plan-cn": "qwen3.8-max",
  "qwen-token-plan-individual": "qwen3.8-max",
  "qwen-token-plan-individual-cn": "qwen3.8-max",
  radius: "deepseek-v4.1-flash",
  together: "moonshotai/Kimi-K3",
  typesafe: undefined,
  "vercel-ai-gateway": "zai/glm-5.3",
  xai: "grok-4.7",
  xiaomi: "mimo-v2.6-pro",
  "xiaomi-token-plan-ams": "mimo-v2.6-pro",
  "xiaomi-token-plan-cn": "mimo-v2.6-pro",
  "xiaomi-token-plan-sgp": "mimo-v2.6-pro",
  zai: "glm-5.3",
  "zai-coding-cn": "glm-5.3",
  // Last, because people have these credentials for other work.
  huggingface: "moonshotai/Kimi-K2.7-Code",
  "google-vertex": "gemini-4-argon",
  "amazon-bedrock": "us.anthropic.claude-opus-5-5",
};

export const defaultModelIds: ReadonlyMap<string, string | undefined> = new Map(Object.entries(DEFAULT_MODELS));

export function isBuiltIn(provider: string): boolean {
  return defaultModelIds.has(provider);
}

export async function importCatalog(): Promise<Catalog> {
  return (await import("./built-in.ts")).createCatalog();
}
