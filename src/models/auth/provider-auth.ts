import {
  type ApiKeyAuth,
  type ApiKeyCredential,
  envApiKeyAuth,
  type ModelAuth,
  type OAuthAuth,
  type OAuthLoginCallbacks,
  type ProviderAuth,
  type ProviderAuthInteraction,
  type ProviderEnv,
} from "@earendil-works/pi-ai";
import type { ProviderConfig } from "../../api/index.ts";
import { missingVariable, resolveHeaders, resolveValue } from "./config-value.ts";

type AuthConfig = Pick<ProviderConfig, "apiKey" | "headers" | "authHeader" | "oauth">;

/** A provider's own ways to authenticate, with the key, headers and sign-in that were configured for it. */
export function configureAuth(name: string, base: ProviderAuth | undefined, config: AuthConfig): ProviderAuth {
  const oauth = config.oauth ? adaptOAuth(config.oauth) : base?.oauth;
  const takesKey = config.apiKey !== undefined || !oauth;
  const apiKey = base?.apiKey ?? (takesKey ? envApiKeyAuth(`${name} API key`, []) : undefined);
  return {
    apiKey: apiKey && configureApiKey(name, apiKey, config),
    oauth: oauth && {
      ...oauth,
      toAuth: async (credential) => await addHeaders(await oauth.toAuth(credential), config),
    },
  };
}

/** Whether a configured key can be expected to resolve. It runs no command. */
export function hasUsableKey({ apiKey }: AuthConfig): boolean {
  return apiKey !== undefined && apiKey !== "" && !missingVariable(apiKey);
}

function configureApiKey(name: string, base: ApiKeyAuth, config: AuthConfig): ApiKeyAuth {
  const withConfiguredKey = async (stored?: ApiKeyCredential): Promise<ApiKeyCredential | undefined> =>
    stored?.key || !config.apiKey
      ? stored
      : { ...stored, type: "api_key", key: await resolveValue(config.apiKey, `The API key for ${name}`, stored?.env) };
  return {
    ...base,
    async check(input) {
      if (config.apiKey && !input.credential?.key) return hasUsableKey(config) ? { type: "api_key" } : undefined;
      const found = await (base.check ? base.check(input) : base.resolve(input));
      return found && { type: "api_key", source: found.source };
    },
    async resolve(input) {
      const result = await base.resolve({ ...input, credential: await withConfiguredKey(input.credential) });
      return result && { ...result, auth: await addHeaders(result.auth, config, result.env) };
    },
  };
}

async function addHeaders(auth: ModelAuth, config: AuthConfig, env?: ProviderEnv): Promise<ModelAuth> {
  const bearer = config.authHeader && auth.apiKey ? { Authorization: `Bearer ${auth.apiKey}` } : undefined;
  if (!bearer && !config.headers) return auth;
  return { ...auth, headers: { ...auth.headers, ...(await resolveHeaders(config.headers, env)), ...bearer } };
}

/** Extensions describe a sign-in with callbacks, where pi-ai has prompts and events. */
function adaptOAuth(flow: NonNullable<AuthConfig["oauth"]>): OAuthAuth {
  return {
    name: flow.name,
    isSubscription: flow.isSubscription,
    login: async (interaction) => ({ ...(await flow.login(callbacksFor(interaction))), type: "oauth" }),
    refresh: async (credential, signal) => ({ ...(await flow.refreshToken(credential, signal)), type: "oauth" }),
    toAuth: (credential) => Promise.resolve({ apiKey: flow.getApiKey(credential) }),
  };
}

function callbacksFor(user: ProviderAuthInteraction): OAuthLoginCallbacks {
  return {
    signal: user.signal,
    onAuth: (info) => user.notify({ ...info, type: "auth_url" }),
    onDeviceCode: (info) => user.notify({ ...info, type: "device_code" }),
    onProgress: (message) => user.notify({ type: "progress", message }),
    onPrompt: (prompt) => user.prompt({ ...prompt, type: "text" }),
    onSelect: (prompt) => user.prompt({ ...prompt, type: "select" }),
    onManualCodeInput: () => user.prompt({ type: "manual_code", message: "Paste the code from the browser" }),
  };
}
