# Hermes runs every module beside __init__.py when it loads the plugin.
if __name__ == "__main__":
    from .cli import main

    main()
