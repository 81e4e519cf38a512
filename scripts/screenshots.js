// Makes the README's screenshots from Debian's openclipart-png, which is in the public domain.
// Usage: ESPALIER=path/to/espalier node scripts/screenshots.js INDEX
import { execFileSync } from "node:child_process";
import { binary, launch, serve } from "../webui/browser/rig.js";

const index = process.argv[2];
const folders = ["animals", "food", "plants", "transportation"].flatMap((name) => ["--include", name]);
execFileSync(binary, ["build", "/usr/share/openclipart/png", ...folders, "--leaf-size", "40", "--index", index], {
  stdio: "inherit",
});
const [browser, server] = await Promise.all([launch(), serve(["serve", "--index", index])]);
for (const [name, hash, colorScheme] of [
  ["tree", "", "light"],
  ["map", "#/?view=map", "dark"],
]) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, colorScheme });
  await page.goto(server.url + hash, { waitUntil: "networkidle" });
  await page.screenshot({ path: `docs/images/${name}.jpg`, quality: 85 });
}
await Promise.all([browser.close(), server.stop()]);
