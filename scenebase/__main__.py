from scenebase.cli import main

main(prog_name="scenebase")
