"""Speech recognition with CTC models.

    model = hearken.Model("hf:nvidia/parakeet-ctc-0.6b")
    print(model.transcribe("meeting.mp3").text)

Keyword options are those of the commands, with underscores: `beam=16`, `num_threads=4`. `hotwords`
and `phrases` take a list of lines, or the path of a file. Other Python threads run during each call.
"""

from hearken._library import Error, InputError, OptionError, library
from hearken.decoder import Decoder
from hearken.model import Model
from hearken.result import Alternative, Result, Word
from hearken.stream import Stream

__version__: str = library.hearken_version().decode()

__all__ = [
    "Alternative",
    "Decoder",
    "Error",
    "InputError",
    "Model",
    "OptionError",
    "Result",
    "Stream",
    "Word",
]
