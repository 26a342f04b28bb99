// Type-checked against the installed package, without Node's types.
import { classify, type Decision, Session, type Span } from "shell-classify";

const session = new Session({ mode: "reads", deny: ["git push"] });
const verdict = session.check(["ls", "-l"], { cwd: "src" });
export const decision: Decision = verdict.decision;
export const spans: Span[] = verdict.findings.map((finding) => finding.span);

// @ts-expect-error: a grant takes a verdict.
session.grant("ls");
// @ts-expect-error: there is no such option.
classify("ls", { denny: [] });
