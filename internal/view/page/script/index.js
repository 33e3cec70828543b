// The program of a site's front page.

import { partsOf, passOn } from "./base/links.js";
import { listenToTheme } from "./base/theme.js";

listenToTheme();
passOn("predict", partsOf(location).get("predict") ?? "");
document.body.dataset.ready = "yes";
