from duckhui.cli import main

main()
