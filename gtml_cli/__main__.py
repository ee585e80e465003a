from gtml_cli.cli.main import main

main()
