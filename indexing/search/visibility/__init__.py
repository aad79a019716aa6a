"""What one visitor may see. Every search reads the index through here."""
