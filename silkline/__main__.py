from silkline.cli import main

main()
