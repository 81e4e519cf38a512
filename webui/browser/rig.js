// Starts the real binary and a real browser, for tests and screenshots.
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chromium } from "playwright-core";

export const binary = process.env.ESPALIER ?? "espalier";

/** Runs a serving command, and returns its address and a way to stop it. @param {string[]} args @param {object} [env] */
export async function serve(args, env = {}) {
  const child = spawn(binary, [...args, "--addr", "127.0.0.1:0"], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [line] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  return { url: String(line).split(" ")[1], stop: () => (child.kill("SIGINT"), once(child, "exit")) };
}

export const launch = () => chromium.launch({ executablePath: execSync("command -v chromium").toString().trim() });
