// Runs the named scripts of package.json at the same time, each to its end, and fails if one does.
import spawn from "cross-spawn";

for (const name of process.argv.slice(2)) {
  spawn("npm", ["run", "--silent", name], { stdio: "inherit" }).on("close", (code) => {
    if (code === 0) return;
    console.error(`npm run ${name} failed.`);
    process.exitCode = 1;
  });
}
