// The session page's entry point, which connects the replay player to each part of the page.
import { byId } from "../dom.js";
import { CodeView } from "./code.js";
import { runControls } from "./controls.js";
import { showFiles } from "./files.js";
import { followAlong, showScreenshots, timesOf } from "./following.js";
import { sendFormsInPlace } from "./forms.js";
import { followLinks } from "./links.js";
import { pollForUpdates } from "./live.js";
import { Player } from "./player.js";
import { runTabs, showLine } from "./side-panel.js";
import { runTimeline } from "./timeline.js";

function start() {
  const player = new Player();
  const code = new CodeView(player, (line) => {
    player.pause();
    showLine(player, line);
  });

  function load() {
    player.load(JSON.parse(byId("recording").textContent), ["conversation", "commands"].flatMap(timesOf));
  }

  showFiles(player);
  followAlong(player);
  showScreenshots(player);
  runTimeline(player);
  runTabs();
  runControls(player, code);
  sendFormsInPlace();
  load();
  followLinks(player, code);
  pollForUpdates(load);
}

// The page has no player if the server could not replay the session.
if (byId("player")) start();
