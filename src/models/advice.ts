import { type Api, getOverflowPatterns, type Model } from "@earendil-works/pi-ai";
import { isBriefLimit } from "./passing-failures.ts";

export interface Advice {
  /** What went wrong and what to do about it, in a sentence or two. The provider's own words are shown beside it. */
  cause: string;
  next: "sign-in" | "pick-model" | "retry" | "compact" | undefined;
}

interface Subject {
  provider: string;
  model: string;
  address: string;
}

type Rule = [signs: Pick<RegExp, "test">[], next: Advice["next"], cause: (subject: Subject) => string];

/** An HTTP status, and not the same digits within a longer number or an id. */
const status = (codes: string): RegExp => new RegExp(`(?<![\\w.:/-])(?:${codes})(?![\\w-]|\\.\\d)`);

const limiting = (s: Subject): string => `${s.provider} is limiting requests. Wait a moment, then try again.`;

/** The first that fits is taken, so particular signs go before general ones. */
const RULES: Rule[] = [
  [[/^No model is set up/], "sign-in", () => "Pier needs a model. Sign in, enter an API key or add a server."],
  [[/^Unknown provider/], "pick-model", (s) => `The provider ${s.provider} is no longer set up. Pick another model.`],
  [
    [/^Unknown api/],
    undefined,
    (s) => `Pier does not know the format given for ${s.provider}. Correct "api" in models.json.`,
  ],
  [
    [/needs the environment variable|comes from a command/],
    "sign-in",
    (s) =>
      `The key or a header for ${s.provider} could not be read. Fix the variable or command that it comes from, or enter a key.`,
  ],
  [
    [/is not configured|no api key/i],
    "sign-in",
    (s) => `There is no key for ${s.provider}. Sign in or enter an API key.`,
  ],
  [
    [/OAuth refresh failed|invalid_grant/i],
    "sign-in",
    (s) => `Your sign-in to ${s.provider} could not be renewed. Sign in again.`,
  ],
  [
    [/^(?!5\d\d|4(?:07|13|29))\d+ The server answered with a web page/],
    "retry",
    (s) => `${s.address} sent a web page, not a model's reply. Check the address, and any proxy or network sign-in.`,
  ],
  [
    [/^The model kept repeating|would not end/],
    "pick-model",
    (s) => `${s.model} was stuck, and was stopped. Give it a hint or a smaller task, or pick another model.`,
  ],
  [[/returned an empty response/], "retry", (s) => `${s.model} gave no answer. Try again, or pick another model.`],
  [[{ test: isBriefLimit }], "retry", limiting],
  [
    [/quota|billing|credit balance|insufficient.(?:funds|credits|balance)|usage.?limit/i, status("402")],
    "pick-model",
    (s) => `Your ${s.provider} account has reached its limit. Check its plan, or pick another model.`,
  ],
  [[/rate.?limit|too many requests|throttl/i, status("429")], "retry", limiting],
  [
    getOverflowPatterns(),
    "compact",
    (s) => `The chat no longer fits in ${s.model}. Compact it, or pick a model with more room.`,
  ],
  [
    [/(?:invalid|incorrect).{0,12}(?:key|token)|key not valid|unauthori[sz]ed|authentication/i, status("401")],
    "sign-in",
    (s) => `${s.provider} did not accept your key. Enter it again, or sign in.`,
  ],
  [[status("407")], "retry", () => "Your proxy wants credentials. Check the proxy settings, then try again."],
  [
    [/forbidden|permission/i, status("403")],
    "pick-model",
    (s) => `Your ${s.provider} account may not use ${s.model}. Pick another model, or use another key.`,
  ],
  [
    [/model.{0,80}(?:not.found|does not exist)/i, status("404")],
    "pick-model",
    (s) => `${s.address} does not serve ${s.model}. Check the address, or pick another model.`,
  ],
  [
    [/certificate|self.signed/i],
    undefined,
    (s) => `The certificate of ${s.address} is not trusted. Add its authority to the system's certificates.`,
  ],
  [
    [/connection.?(?:error|refused)|fetch failed|ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH/i],
    "retry",
    (s) =>
      `${s.address} cannot be reached. Check that the server is running, and that the address and any proxy are right.`,
  ],
  [[/timed? ?out/i], "retry", (s) => `${s.address} did not answer in time. Try again.`],
  [
    [/ended without|ended before|terminated|ECONNRESET|socket hang up|premature close/i],
    "retry",
    () => "The reply was cut off. Try again.",
  ],
  [
    [/overloaded|unavailable/i, status("5\\d\\d")],
    "retry",
    (s) => `${s.provider} has a problem on its side. Try again in a moment.`,
  ],
];

/** Explains a failed request, so that the chat can offer the next step. */
export function adviceFor(errorMessage: string, model?: Pick<Model<Api>, "provider" | "id" | "baseUrl">): Advice {
  const rule = RULES.find(([signs]) => signs.some((sign) => sign.test(errorMessage)));
  if (!rule) return { cause: "The request to the model failed.", next: "retry" };
  const [, next, cause] = rule;
  const provider = model?.provider ?? "the provider";
  // The origin alone, since a path or a query may hold a token.
  const address =
    model && /^https?:/.test(model.baseUrl) && URL.canParse(model.baseUrl) ? new URL(model.baseUrl).origin : provider;
  return { cause: cause({ provider, address, model: model?.id ?? "this model" }).replace(/^the /, "The "), next };
}
