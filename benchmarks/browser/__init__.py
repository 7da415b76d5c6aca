"""The production build in Chromium, with Chainlit as its peer."""
