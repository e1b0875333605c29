from tiptap_actors.roster.stored_results import came_from as came_from  # MOVED
from tiptap_actors.roster.stored_results import checked_taken as checked_taken  # MOVED
