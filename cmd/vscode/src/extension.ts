import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

// Restarts wait for each other, so that two quick changes of the setting leave one server.
let restarts = Promise.resolve();

export function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerCommand("graft.restart", restart),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("graft.path")) {
        void restart();
      }
    }),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return restarts.then(stop);
}

function restart(): Promise<void> {
  restarts = restarts.then(stop).then(start);
  return restarts;
}

async function start(): Promise<void> {
  if (!workspace.isTrusted) {
    return;
  }
  const command = workspace.getConfiguration("graft").get<string>("path", "").trim() || "graft";
  client = new LanguageClient(
    "graft",
    "Graft",
    { command, args: ["lsp"] },
    { documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "graft" })) },
  );
  try {
    await client.start();
  } catch {
    void askForPath(command);
  }
}

async function stop(): Promise<void> {
  // A server that never started, or that has died, cannot be asked to stop.
  await client?.dispose().catch(() => undefined);
  client = undefined;
}

async function askForPath(command: string): Promise<void> {
  // A notification turns [text](target) into a link, which may run a command.
  const shown = command.replaceAll("](", "] (");
  if (await window.showErrorMessage(`Could not start "${shown} lsp". Install graft, or say where it is.`, "Set graft.path")) {
    await commands.executeCommand("workbench.action.openSettings", "graft.path");
  }
}
