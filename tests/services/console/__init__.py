"""The console in a browser. One server and one Chromium serve every test, each with customers of its own."""
