import {
  type CSSVariablesResolver,
  createTheme,
  DEFAULT_THEME,
  defaultVariantColorsResolver,
} from "@mantine/core";
import i18next from "i18next";

const shades = (hexes: string) => hexes.split(" ") as unknown as typeof DEFAULT_THEME.colors.gray;
const overlayProps = { backgroundOpacity: 0.35 };
const closeLabel = () => ({ "aria-label": i18next.t("close") });

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  primaryColor: "brand",
  primaryShade: { light: 6, dark: 6 },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  radius: { sm: "5px", md: "7px", lg: "10px" },
  fontSizes: { xs: "0.75rem", sm: "0.875rem", md: "0.875rem", lg: "1rem", xl: "1.125rem" },
  headings: {
    fontWeight: "600",
    sizes: {
      h1: { fontSize: "1.375rem" },
      h2: { fontSize: "1rem" },
      h3: { fontSize: "0.9375rem" },
      h4: { fontSize: "0.875rem" },
    },
  },
  colors: {
    brand: shades(
      "#f0f1fe #e0e2fc #c5c8f8 #a9adf4 #8f94ef #686ee2 #4f53d6 #4144bd #36389b #2e307c",
    ),
    gray: shades("#f8f9fb #f1f2f5 #e9ebef #e2e4e9 #cfd3db #a4aab6 #5f6675 #4a505d #30343d #1b1e25"),
    dark: shades("#e4e6eb #bfc3cc #a0a6b2 #8b91a0 #343843 #2a2d36 #21242b #191b21 #14161a #0e0f12"),
  },
  // Mantine's usual shades of red, green and yellow are too pale under white text.
  variantColorResolver: (input) =>
    input.variant === "filled" && input.color && input.color in DEFAULT_THEME.colors
      ? {
          ...defaultVariantColorsResolver(input),
          background: `color-mix(in srgb, var(--mantine-color-${input.color}-9), black 18%)`,
          hover: `color-mix(in srgb, var(--mantine-color-${input.color}-9), black 30%)`,
        }
      : defaultVariantColorsResolver(input),
  components: {
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 500, fz: "xs" } },
    Button: { defaultProps: { fw: 500 } },
    Card: { defaultProps: { withBorder: true, radius: "lg", padding: "lg" } },
    CloseButton: { defaultProps: closeLabel },
    Drawer: { defaultProps: { position: "right", size: "lg", overlayProps } },
    InputWrapper: {
      defaultProps: { inputWrapperOrder: ["label", "input", "description", "error"] },
    },
    Menu: { defaultProps: { shadow: "md", withInitialFocusPlaceholder: false } },
    Modal: { defaultProps: { radius: "lg", padding: "lg", overlayProps } },
    NumberInput: { defaultProps: { hideControls: true } },
    Select: { defaultProps: { checkIconPosition: "right" } },
    Tooltip: { defaultProps: { openDelay: 300, fz: "xs" } },
  },
});

function readableText(shade: (color: string) => string) {
  const colors = [...Object.keys(DEFAULT_THEME.colors), "brand"].filter((one) => one !== "dark");
  const uses = ["light-color", "text", "outline"];
  return Object.fromEntries(
    colors.flatMap((color) => uses.map((use) => [`--mantine-color-${color}-${use}`, shade(color)])),
  );
}

export const themeVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    ...readableText((color) => `color-mix(in srgb, var(--mantine-color-${color}-9), black 32%)`),
    "--mantine-color-brand-light-color": "var(--mantine-color-brand-7)",
    "--mantine-color-brand-text": "var(--mantine-color-brand-6)",
    "--mantine-color-gray-light-color": "var(--mantine-color-gray-7)",
    "--mantine-color-text": "var(--mantine-color-gray-9)",
    "--mantine-color-placeholder": "#6f7685",
    "--mantine-color-error": "var(--mantine-color-red-9)",
  },
  dark: {
    ...readableText((color) => `var(--mantine-color-${color}-3)`),
    "--mantine-color-anchor": "var(--mantine-color-brand-3)",
    "--mantine-color-error": "var(--mantine-color-red-4)",
  },
});
