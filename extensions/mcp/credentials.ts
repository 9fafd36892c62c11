import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type AuthProvider, McpAuthRequiredError, mcpNamespace } from "@earendil-works/pi-mcp";
import * as oauth from "@earendil-works/pi-mcp/oauth";
import { readJsonFile, updateJsonFile, withFileLock } from "../../src/base/json-file.ts";
import { getAgentDir } from "../../src/base/paths.ts";
import { resolveValue } from "../../src/models/auth/config-value.ts";
import type { ServerSpec } from "./server-spec.ts";
import { tell } from "./tell.ts";

const SIGN_IN_TIMEOUT_MS = 5 * 60_000;

/** How Pier proves itself to an HTTP server: by a header, by a model provider's key, or else by OAuth. */
export class Credentials {
  readonly usesOAuth: boolean;
  readonly #name: string;
  readonly #config: Extract<ServerSpec["config"], { url: string }> | undefined;
  readonly #ctx: ExtensionContext;
  readonly #file = join(getAgentDir(), "mcp-auth.json");
  /** What the server last said about the access that it wants. */
  #challenge: oauth.OAuthChallenge | undefined;

  constructor({ name, config }: ServerSpec, ctx: ExtensionContext) {
    const http = "command" in config ? undefined : config;
    const hasHeader = Object.keys(http?.headers ?? {}).some((header) => header.toLowerCase() === "authorization");
    this.usesOAuth = http !== undefined && !http.auth && !hasHeader;
    this.#name = name;
    this.#config = http;
    this.#ctx = ctx;
  }

  get isSignedIn(): boolean {
    return this.usesOAuth && this.#load()?.tokens !== undefined;
  }

  async provider(): Promise<AuthProvider | undefined> {
    const provider = this.#config?.auth?.provider;
    if (provider) return { token: () => this.#ctx.modelRegistry.getApiKeyForProvider(provider) };
    if (!this.usesOAuth) return undefined;
    const { settings, ...options } = await this.#options();
    return oauth.createMcpAuthProvider({
      ...options,
      settings: () => settings,
      onChallenge: (challenge) => (this.#challenge = challenge),
    });
  }

  /** What to do, if the error is the server's refusal to let Pier in. */
  adviceOn(error: unknown): string | undefined {
    if (!(error instanceof McpAuthRequiredError || error instanceof oauth.McpOAuthAuthorizationRequiredError))
      return undefined;
    if (this.usesOAuth) return `It needs you to sign in. Run /mcp login ${this.#name}`;
    const provider = this.#config?.auth?.provider;
    return provider
      ? `It needs a valid key for ${provider}. Run /login ${provider}`
      : "It refused the Authorization header in mcp.json.";
  }

  /** Has the user grant access in their browser. Returns false if they gave up. */
  async signIn(ctx: ExtensionContext): Promise<boolean> {
    const options = await this.#options();
    const { callback, redirectUrl } = await oauth.listenForLoopbackSignIn(options);
    const signIn = {
      ...options,
      redirectUrl,
      challenge: this.#challenge,
      signal: AbortSignal.timeout(SIGN_IN_TIMEOUT_MS),
    };
    try {
      const authorization = await oauth.startMcpSignIn(signIn);
      if (authorization.kind === "authorized") return true;
      tell(ctx, `To sign in to ${this.#name}, open ${authorization.authorizationUrl}`);
      // Under Remote-SSH the browser is on another machine, where the address that it is sent back to leads nowhere.
      const askForAddress = (signal: AbortSignal): Promise<string | undefined> =>
        ctx.ui.input(
          "Waiting for the browser. If it ends on a page that does not load, paste that page's address.",
          "http://127.0.0.1…",
          { signal },
        );
      const promptForRedirectUrl = ctx.hasUI ? askForAddress : undefined;
      const response = await oauth.waitForLoopbackSignIn({
        callback,
        authorization,
        promptForRedirectUrl,
        signal: signIn.signal,
      });
      await oauth.completeMcpSignIn({ ...signIn, authorization, response });
      return true;
    } catch (error) {
      if (error instanceof oauth.McpSignInCancelledError) return false;
      throw error;
    } finally {
      await callback.close();
    }
  }

  signOut(): Promise<void> {
    return this.#save(undefined);
  }

  async #options(): Promise<oauth.McpOAuthClientOptions> {
    if (!this.#config || !this.usesOAuth) throw new Error(`The MCP server ${this.#name} does not use OAuth.`);
    const { clientSecret, authServerMetadataUrl, ...settings } = this.#config.oauth ?? {};
    return {
      serverUrl: this.#config.url,
      clientName: "Pier",
      settings: {
        ...settings,
        clientSecret: clientSecret && (await resolveValue(clientSecret, "The client secret")),
        authServerMetadataUrl: authServerMetadataUrl === undefined ? undefined : new URL(authServerMetadataUrl),
      },
      store: {
        load: () => this.#load(),
        save: (state) => this.#save(state),
        // A refresh token works once, so two windows must not spend the same one.
        withRefreshLock: (refresh) => withFileLock(`${this.#file}.refresh`, refresh),
      },
    };
  }

  /** A token belongs to a name and an address together. pi files its own under the same key. */
  get #key(): string {
    return `${mcpNamespace(this.#name)}|${this.#config?.url}`;
  }

  #load(): oauth.McpOAuthState | undefined {
    return readJsonFile(this.#file)[this.#key] as oauth.McpOAuthState | undefined;
  }

  #save(state: oauth.McpOAuthState | undefined): Promise<void> {
    return updateJsonFile(this.#file, () => [{ path: [this.#key], value: state }], { mode: 0o600 });
  }
}
