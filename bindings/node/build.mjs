// Builds the addon for this machine into dist/. BUILD_PROFILE names the cargo profile.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";

const profile = process.env.BUILD_PROFILE ?? "release";
const output = execFileSync(
  "cargo",
  ["build", "--locked", "--profile", profile, "--message-format=json-render-diagnostics"],
  { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity },
);
const addon = output
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .findLast((message) => message.target?.name === "classify_node");

mkdirSync("dist", { recursive: true });
copyFileSync(addon.filenames[0], `dist/${process.platform}-${process.arch}.node`);
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  copyFileSync(`../../${licence}`, `dist/${licence}`);
}
