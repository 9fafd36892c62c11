/** Built as a file of its own, so it must import nothing of the page's. */
import { common, createLowlight } from "lowlight";

export const lowlight = createLowlight(common);
