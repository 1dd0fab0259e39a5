"""The Streamlit pages and their figures. No computing, no SQL."""
