from .errors import InputError as InputError
from .images.reading import read_section as read_section
from .images.section import Section as Section
from .sections.parameters import LocateParameters as LocateParameters
from .sections.pipeline import locate as locate
from .sections.pipeline import rank_plates as rank_plates
from .sections.results import Localization as Localization
from .study.saving import save as save
