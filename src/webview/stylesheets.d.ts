/** The bundler gathers these into the page's stylesheet. */
declare module "*.css";
