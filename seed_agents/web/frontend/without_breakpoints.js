// A PostCSS plugin. Two thirds of Radix's stylesheet repeats its classes for five breakpoints, which the site
// does not use: its own stylesheets have the media queries.
const RESPONSIVE = /\.(xs|sm|md|lg|xl)\\:rt-/;

export default {
  postcssPlugin: "without-breakpoints",
  OnceExit(sheet) {
    sheet.walkRules(RESPONSIVE, (rule) => {
      rule.selectors = rule.selectors.filter((selector) => !RESPONSIVE.test(selector));
      if (!rule.selector) rule.remove();
    });
  },
};
