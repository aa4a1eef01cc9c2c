"""Reading a syllabus: its units and topics."""
