// The program of a site's front page.

import { listenToTheme } from "./base/theme.js";

listenToTheme();
document.body.dataset.ready = "yes";
