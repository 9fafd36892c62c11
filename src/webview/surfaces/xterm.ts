/** Built as a file of its own, so it must import nothing of the page's. */
export { Unicode11Addon } from "@xterm/addon-unicode11";
export { Terminal } from "@xterm/xterm";
