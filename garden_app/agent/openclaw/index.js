// Gives each private prompt its context, by way of `garden hook`.
import { execFile } from "node:child_process";

// Only the main session is known to be the owner's. A direct chat with a key of its own may be a stranger's.
const MAIN_SESSION = /^agent:[^:]+:main$/;
const TIMEOUT_MS = 8000;

export default {
  id: "memory-garden",
  name: "Memory Garden",
  register(api) {
    const { command = "garden", budget, privateSessions = [] } = api.pluginConfig ?? {};

    api.on("before_prompt_build", async (event, ctx = {}) => {
      const prompt = event.currentUserMessage ?? event.prompt;
      const isPrivate = MAIN_SESSION.test(ctx.sessionKey ?? "") || privateSessions.includes(ctx.sessionKey);
      // A heartbeat, a job or another session may send its answer anywhere.
      const fromPerson =
        (ctx.trigger ?? "user") === "user" && (ctx.inputProvenance?.kind ?? "external_user") === "external_user";
      if (!prompt || !isPrivate || !fromPerson || !ctx.workspaceDir) return;

      const options = ["--agent=openclaw", ...(budget === undefined ? [] : [`--budget=${budget}`])];
      const context = await new Promise((resolve) => {
        const args = ["hook", ...options, "--", ctx.workspaceDir];
        const hook = execFile(command, args, { timeout: TIMEOUT_MS }, (error, stdout, stderr) => {
          if (error || stderr) api.logger?.warn(`memory-garden: ${stderr.trim() || error.message}`);
          resolve(error ? "" : stdout.trim());
        });
        hook.stdin.on("error", () => {}); // it may leave before it has read the prompt
        hook.stdin.end(JSON.stringify({ prompt }));
      });
      return context ? { prependContext: context } : undefined;
    });
  },
};
