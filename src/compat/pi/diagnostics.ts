import type { ResourceDiagnostic } from "../../api/index.ts";
import type { Problem } from "../../base/errors.ts";

export function toDiagnostic({ severity, message, path }: Problem): ResourceDiagnostic {
  return { type: severity, message, path };
}
