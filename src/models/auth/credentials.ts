import type { Credential, CredentialInfo, CredentialStore } from "@earendil-works/pi-ai";
import { errorMessage, FileError, type Problem } from "../../base/errors.ts";
import { isJsonObject, readJsonFile, updateJsonFile, withFileLock } from "../../base/json-file.ts";
import type { SecretStore } from "../secrets.ts";
import { isCommand, resolveValue } from "./config-value.ts";

const SECRET_PREFIX = "pier.credential.";
const PRIVATE_FILE = { mode: 0o600 };

type Change = (current: Credential | undefined) => Promise<Credential | undefined>;

/** A password manager may ask for a fingerprint, so a key's command runs once in a process. */
const commandKeys = new Map<string, Promise<string>>();

/** Credentials by provider. The first of these counts: a key for this run, the secret store, pi's `auth.json`. */
export class Credentials implements CredentialStore {
  readonly runtimeKeys = new Map<string, string>();
  /** What was wrong at the last `reload`. */
  problems: Problem[] = [];

  readonly #authPath: string;
  readonly #secrets: SecretStore | undefined;
  #stored = new Map<string, Credential>();

  constructor(authPath: string, secrets?: SecretStore) {
    this.#authPath = authPath;
    this.#secrets = secrets;
  }

  /** The credential as of the last `reload`. Its key is not resolved, so no command runs. */
  peek(provider: string): Credential | undefined {
    const key = this.runtimeKeys.get(provider);
    return key === undefined ? this.#stored.get(provider) : { type: "api_key", key };
  }

  async reload(): Promise<void> {
    const problems: Problem[] = [];
    const secrets = await this.#readSecrets().catch((error: unknown) => {
      problems.push({ severity: "error", message: `Saved keys cannot be read: ${errorMessage(error)}` });
      return [];
    });
    this.#stored = new Map([...this.#readFile(problems), ...secrets]);
    this.problems = problems;
  }

  async read(provider: string): Promise<Credential | undefined> {
    if (this.runtimeKeys.has(provider)) return this.peek(provider);
    if (!this.#stored.has(provider)) return undefined;
    // Read again, since another window or pi may have renewed a token.
    const secret = await this.#readSecret(provider);
    if (secret) return secret;
    const credential = this.#readFile().get(provider);
    if (credential?.type !== "api_key" || credential.key === undefined) return credential;
    return { ...credential, key: await resolveKey(credential.key, provider, credential.env) };
  }

  list(): Promise<CredentialInfo[]> {
    return Promise.resolve([...this.#stored].map(([providerId, { type }]) => ({ providerId, type })));
  }

  async modify(provider: string, change: Change): Promise<Credential | undefined> {
    const secrets = this.#secrets;
    const credential = secrets
      ? await withFileLock(`${this.#authPath}.secrets`, () => this.#modifySecret(secrets, provider, change))
      : await this.#modifyFile(provider, change);
    if (credential) this.#stored.set(provider, credential);
    return credential;
  }

  async delete(provider: string): Promise<void> {
    await this.#secrets?.delete(SECRET_PREFIX + provider);
    if (this.#readFile().has(provider))
      await updateJsonFile(this.#authPath, () => [{ path: [provider], value: undefined }]);
    this.#stored.delete(provider);
  }

  async #modifySecret(secrets: SecretStore, provider: string, change: Change): Promise<Credential | undefined> {
    const save = async (next: Credential): Promise<void> =>
      await secrets.store(SECRET_PREFIX + provider, JSON.stringify(next));
    const current = await this.#readSecret(provider);
    if (current || this.#readFile().get(provider)?.type !== "oauth") {
      const next = await change(current);
      if (next) await save(next);
      return next ?? current;
    }
    // A refresh token works once. One that came from auth.json is renewed there, or pi would be signed out.
    let typedKey: Credential | undefined;
    const shared = await this.#modifyFile(provider, async (token) => {
      const next = await change(token);
      if (next?.type !== "api_key") return next;
      await save((typedKey = next));
      return undefined;
    });
    return typedKey ?? shared;
  }

  async #modifyFile(provider: string, change: Change): Promise<Credential | undefined> {
    let result: Credential | undefined;
    await updateJsonFile(
      this.#authPath,
      async (file) => {
        const current = asCredential(file[provider]);
        const next = await change(current);
        result = next ?? current;
        return next ? [{ path: [provider], value: next }] : [];
      },
      PRIVATE_FILE,
    );
    return result;
  }

  #readFile(problems: Problem[] = []): Map<string, Credential> {
    const credentials = new Map<string, Credential>();
    try {
      for (const [provider, value] of Object.entries(readJsonFile(this.#authPath))) {
        const credential = asCredential(value);
        const message = `"${provider}" is ignored: expected { "type": "api_key", "key": "…" } or a sign-in`;
        if (credential) credentials.set(provider, credential);
        else problems.push({ severity: "warning", message, path: this.#authPath });
      }
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      problems.push(error.problem);
    }
    return credentials;
  }

  async #readSecrets(): Promise<[string, Credential][]> {
    const keys = (await this.#secrets?.keys()) ?? [];
    const providers = keys.filter((key) => key.startsWith(SECRET_PREFIX)).map((key) => key.slice(SECRET_PREFIX.length));
    const entries = providers.map(async (provider): Promise<[string, Credential][]> => {
      const credential = await this.#readSecret(provider);
      return credential ? [[provider, credential]] : [];
    });
    return (await Promise.all(entries)).flat();
  }

  async #readSecret(provider: string): Promise<Credential | undefined> {
    const text = await this.#secrets?.get(SECRET_PREFIX + provider);
    return text === undefined ? undefined : asCredential(JSON.parse(text));
  }
}

function resolveKey(key: string, provider: string, env?: Record<string, string>): Promise<string> {
  const resolving = commandKeys.get(key) ?? resolveValue(key, `The API key for ${provider}`, env);
  if (isCommand(key)) commandKeys.set(key, resolving);
  return resolving.catch((error: unknown) => {
    commandKeys.delete(key);
    throw error;
  });
}

function asCredential(value: unknown): Credential | undefined {
  return isCredential(value) ? value : undefined;
}

function isCredential(value: unknown): value is Credential {
  if (!isJsonObject(value)) return false;
  if (value.type === "oauth") return typeof value.access === "string";
  return value.type === "api_key" && (value.key === undefined || typeof value.key === "string");
}
