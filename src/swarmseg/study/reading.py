"""The first step of whatever concerns a whole study."""

from swarmseg.jobs import Job
from swarmseg.study.folder import Listing, Study
from swarmseg.study.nesting import no_results, refuse_a_part
from swarmseg.study.summary import SUMMARY_NAME


def reading_job(study: Study) -> Job[Listing]:
    """List the study and read everyone's latest grades. Any other folder is an `InputError`."""
    refuse_a_part(study.folder)
    listing = yield from study.listing_job()
    if not (listing.entries or listing.unreadable or (study.folder / SUMMARY_NAME).exists()):
        raise no_results(study.folder)
    study.grades.refresh()
    return listing
