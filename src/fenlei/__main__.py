from fenlei.cli.app import main

main()
