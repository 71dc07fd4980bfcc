import config from "../playwright.config";

export default { ...config, testDir: ".", timeout: 300_000 };
